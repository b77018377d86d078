import socket

import pytest

from storyforge.errors import ServerError
from storyforge.web import instance


def test_find_free_port_skips_used_port_unless_requested(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        monkeypatch.setattr(instance, "DEFAULT_PORT_RANGE", range(port, port + 50))
        assert instance.find_free_port(None) > port
        with pytest.raises(ServerError, match="port-taken"):
            instance.find_free_port(port)


def test_instance_lock_gives_holders_port_until_closed(tmp_path, monkeypatch):
    monkeypatch.setattr(instance, "user_cache_path", lambda *_, **__: tmp_path)
    with instance.InstanceLock(tmp_path, "en") as second:
        with instance.InstanceLock(tmp_path, "en") as first:
            assert first.acquire_or_get_port() is None
            first.publish_port(7861)
            assert second.acquire_or_get_port() == 7861
        assert second.acquire_or_get_port() is None
