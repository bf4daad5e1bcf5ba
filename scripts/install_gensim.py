"""Install gensim into the running Python. It needs a C++ compiler, and takes about two minutes.

gensim 4.4 has no wheel for Python 3.14, and the C files in its source archive are too old to
compile there. So they are made anew from its Cython files.
"""

import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

# The archive lacks this one's source. Only gensim's search by edit distance needs it.
_STAND_IN = "gensim/similarities/fastss.pyx", "FastSS = editdist = None\n"


def pip(*arguments: str | Path) -> None:
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        pip("download", "--no-deps", "--no-binary", "gensim", "--dest", folder, "gensim==4.4.0")
        with tarfile.open(next(Path(folder).glob("*.tar.gz"))) as archive:
            archive.extractall(folder, filter="data")
        source = Path(folder, "gensim-4.4.0")
        (source / _STAND_IN[0]).write_text(_STAND_IN[1])
        for cython in source.rglob("*.pyx"):
            for suffix in (".c", ".cpp"):
                cython.with_suffix(suffix).unlink(missing_ok=True)
        pip("install", source)


if __name__ == "__main__":
    main()
