import sys

from cogbot.cli import main

sys.exit(main())
