"""A league's live site, with the forms of its members and its keeper.

It runs in two processes. In the service's, `routes/` decide who may do what, and write to the
league. In a second one, `live/` follows the league's file, and `views/` answer from what it holds.

`application.py` lists the addresses with who may use each, `door.py` has the cookies, and
`shield.py` the headers. A result from a form goes the way of a POST.
"""
