import gc
import os
import sys

if __name__ == "__main__":
    # `python -m` searches the current folder first, which may be a dump's, or a checkout beside the installed program.
    if not sys.flags.safe_path:
        os.execv(sys.executable, [sys.executable, "-P", *sys.orig_argv[1:]])
    # As in the command line. Most objects stay alive, so collecting them often is wasted.
    gc.set_threshold(50_000)
    from tracelake.build.workers import start_fork_server
    from tracelake.machine import configure_libraries

    configure_libraries()
    # It loads the readers on another core while Dagster loads on this one.
    start_fork_server()
    from .once import main

    main()
