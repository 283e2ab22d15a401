"""Run as a file, so that Python imports from this folder and never from the user's."""

import sys

from tandem_report.command import main

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
