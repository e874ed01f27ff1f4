import pytest


@pytest.fixture
def one_torch_thread():
    """For networks so small that more threads would only spin."""
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
