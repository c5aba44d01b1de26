from lexbridge.cli import main

raise SystemExit(main())
