import os
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
NOTEBOOKS = [path for path in NOTEBOOKS if "language-model" not in path.name]  # agents/test_trl.py runs that one


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """One for all the notebooks, as loading torch and the compiled stages takes longer than running any of them."""
    manager, environment = AsyncKernelManager(), os.environ | {"CI": "true"}
    for name in ("DIALOGUE_GYM_DATA", "MPLBACKEND"):
        environment.pop(name, None)
    run_sync(manager.start_kernel)(cwd=tmp_path_factory.mktemp("notebooks"), env=environment)
    yield manager
    run_sync(manager.shutdown_kernel)()


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs_and_plots(path, kernel):
    notebook = nbformat.read(path, 4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell("%reset -f"))  # so that it can use no name of an earlier one
    client = NotebookClient(notebook, kernel, timeout=600)
    try:
        client.execute()
    finally:
        client.kc.stop_channels()
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", []))
