import os
import sys

if __name__ == "__main__":
    # `python -m` searches the current folder first, which may be a dump's, or a checkout beside the installed program.
    if not sys.flags.safe_path:
        os.execv(sys.executable, [sys.executable, "-P", *sys.orig_argv[1:]])
    from tracelake.cli import main

    main()
