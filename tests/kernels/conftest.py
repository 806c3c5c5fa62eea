import os

import pytest
import torch

from boxwright_kernels import BackendUnavailable, use_backend


@pytest.fixture(scope="module", params=["cpu", "vulkan", "cuda"])
def put(request):
    """Selects a back end, and gives the function that makes its tensors from arrays."""
    backend = request.param
    if backend == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA GPU")
    try:
        use_backend(backend)
    except BackendUnavailable:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"no {backend} driver")
    yield lambda array: torch.from_numpy(array).to("cuda" if backend == "cuda" else "cpu")
    use_backend("cpu")
