[{name: deed}, {name: ops, type: list}, {name: raw}, {name: give, type: raw}]
