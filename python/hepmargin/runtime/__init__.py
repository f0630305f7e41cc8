"""What running any job needs: atomic files, threads, a progress line, clusters and JSON."""
