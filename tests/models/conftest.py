from tests.models.fake_hub import hub, small_registry, socks_proxy

__all__ = ["hub", "small_registry", "socks_proxy"]
