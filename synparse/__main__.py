"""`python -m synparse`."""

from synparse.cli import main

if __name__ == "__main__":
    main()
