"""The built-in stations. `NAME` joins the pieces of one, and has four modules beside it.

`NAME_plan` checks a scenario, and `NAME_script` words its timeline for a person. `NAME_twin` builds the virtual
hardware, and `NAME_method` all that needs the method. The last two are slow to import, and so are lazy.
"""
