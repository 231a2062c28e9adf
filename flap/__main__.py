import sys
from pathlib import Path

# `python -m` puts the working folder on the path, where any script could pass for a library.
# It stays if flap itself is there, as in a submitted job.
if sys.path[0] == str(Path.cwd()) != str(Path(__file__).parents[1]) and not sys.flags.safe_path:
    del sys.path[0]

from flap.cli.main import command

command()
