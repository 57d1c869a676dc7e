import sys

from regscope.cli import main

sys.exit(main())
