from hepmargin.cli import main

main()
