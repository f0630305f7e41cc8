# ROOT and the C++ tool chain. Python libraries come from PyPI: see requirements.txt.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - root_base=6.38.04
  - cxx-compiler=1.11.0
  - cmake=4.4.4
  - ninja=1.13.2
  - libhwy=1.4.0
  - pugixml=1.15
  - doctest=2.5.2
  - numpy=2.5.4
  - pip
