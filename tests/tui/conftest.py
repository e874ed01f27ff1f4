from tests.play.conftest import no_waiting_for_the_disk  # noqa: F401
