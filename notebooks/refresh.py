"""Run notebooks in full and store their outputs: python notebooks/refresh.py [NUMBER ...]"""

import re
import sys
import tempfile
import time
from pathlib import Path

import course
import nbformat
from nbclient import NotebookClient

FOLDER = Path(__file__).resolve().parent
PROGRESS = re.compile(r"^(  .*|.*\.\.\.|.*Fetching \d+ files.*)\n?", re.MULTILINE)


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": FOLDER}}
    NotebookClient(notebook, resources=resources, record_timing=False).execute()
    outputs = [cell.outputs for cell in notebook.cells if cell.cell_type == "code"]
    for of_cell in outputs:
        for output in of_cell:
            if output.get("name") == "stderr":
                output.text = PROGRESS.sub("", output.text)
        of_cell[:] = [output for output in of_cell if output.get("text", "-").strip()]
    text = "".join(output.get("text", "") for of_cell in outputs for output in of_cell)
    for unwanted in (course.STAND_IN, FOLDER.parent, sys.prefix, tempfile.gettempdir()):
        if str(unwanted) in text:
            sys.exit(f"{path.name} was not stored, since its output says '{unwanted}':\n{text}")
    nbformat.write(notebook, path)


if __name__ == "__main__":
    if course.QUICK:
        sys.exit("Unset SWIRLMC_QUICK first: stored outputs come from full runs.")
    for number in sys.argv[1:] or ["*"]:
        for path in sorted(FOLDER.glob(f"{number}-*.ipynb")) or sys.exit(f"No notebook {number}."):
            began = time.perf_counter()
            refresh(path)
            print(f"{path.name}: {time.perf_counter() - began:.0f} s", flush=True)
