"""`python -m cgsearch`."""

from cgsearch.cli import main

if __name__ == "__main__":
    main(prog_name="cgsearch")
