"""Prints the examples' ports and a count of crossings, as NebulaGraph's own client reads them."""
import json
import sys

from nebula3.Config import Config
from nebula3.gclient.net import ConnectionPool

host, port = sys.argv[1].split(":")
pool = ConnectionPool()
pool.init([(host, int(port))], Config())
with pool.session_context("root", "nebula") as session:
    session.execute("USE ferries")
    name, berths, opened = session.execute('FETCH PROP ON port "DUN" YIELD port.name, port.berths, port.opened').row_values(0)
    crossings = session.execute("MATCH ()-[e:crossing]->() RETURN count(e)").row_values(0)[0]
    print(json.dumps([name.as_string(), berths.as_int(), opened.as_date().get_year(), crossings.as_int()]))
pool.close()
