import sys

from .runner import main
from .suites import APPS

sys.exit(main(APPS))
