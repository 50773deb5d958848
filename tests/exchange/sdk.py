import dataclasses


def sdk_environment(exchange):
    """Points the unmodified SDK here. The services that the exchange lacks answer 404."""
    from polymarket.environments import PRODUCTION, _create_environment

    ours = exchange.endpoints
    config = PRODUCTION._config
    urls = {field.name: ours.geoblock for field in dataclasses.fields(config) if field.name.endswith("_url")}
    urls |= {
        "gamma_url": ours.gamma,
        "clob_url": ours.clob,
        "clob_market_ws_url": ours.market_stream,
        "clob_user_ws_url": ours.user_stream,
        "data_url": ours.data,
        "relayer_url": ours.relayer,
        "rpc_url": ours.rpc,
    }
    return _create_environment(name="local", config=dataclasses.replace(config, **urls))
