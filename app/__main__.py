"""`python -m swirlmc.app`, for where the `swirlmc` script is not on the path."""

from .cli import main

raise SystemExit(main())
