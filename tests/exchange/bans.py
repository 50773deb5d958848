from aiohttp import web


def install(exchange):
    exchange.closed_only = False

    async def ban_status(request):
        await exchange.auth.caller(request)
        return web.json_response({"closed_only": exchange.closed_only})

    exchange.route("clob", "GET /auth/ban-status/closed-only", ban_status)
