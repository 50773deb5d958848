"""The pages, their sockets and the REST API.

To add a page, write a module in `pages/` with its own `urlpatterns`, and list it in `urls.py` and, as a
tab of a place, in `navigation.py`. `pages/positions.py` is a short example of the three parts: a `Page`, its
live `Region`s, and an `@action` for each button.

- Make every address with `{% url %}` or `reverse()`, which keep the page's agent in it: see `addresses.py`.
- A region is sent only if it changed, and is morphed in by htmx. So its top level holds elements and no
  bare text, each row or button that can come and go has an id, and filters stay outside it.
- `data-needs-socket` turns a button off while the connection is lost, and for a moment after it has moved.
  `data-steady` keeps a list's children in their places while someone works in it.
- Build on `{% load figures %}`, `templates/parts/` and `components.css`. Charts are SVG from the server.
- The content security policy allows no inline script or style, no `hx-on` and no other host. Scripts hold
  no text, and read theirs from the page.
- After changing a marked string, run `make messages`, translate what is new, and run it again.
"""
