import pytest

import placings


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="results.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def read(save):
    return lambda content, name="results.csv", **options: placings.read(
        save(content, name), **options
    )


@pytest.fixture
def refusal(read):
    """The message with which a file is refused."""

    def message(content, name="results.csv", **options):
        with pytest.raises(placings.PlacingsError) as caught:
            read(content, name, **options)
        return str(caught.value)

    return message
