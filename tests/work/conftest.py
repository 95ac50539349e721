from tests.derive.conftest import derive, log

__all__ = ["derive", "log"]
