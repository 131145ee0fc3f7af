num: 5
s: Hello World
empty: ""
nothing: null
l: [3, 1, 2]
d: {a: 1, b: two, items: own, 1: one}
lazy: {a: 1, b: "{{ nope }}", c: "{{ lazy.a + 1 }}"}
lazylist: [1, "{{ nope }}"]
broken: "{{ 1 / 0 }}"
brokenlist: [1, "{{ 1 / 0 }}"]
undef_var: "{{ nope }}"
loop_a: "{{ loop_b }}"
loop_b: "{{ loop_a }}"
omitted: "{{ omit }}"
omitlist: [1, "{{ omit }}"]
keyed: {"{{ s }}": 1}
tree: [{n: a, c: [{n: b, c: []}, {n: c, c: [{n: d, c: []}]}]}, {n: e, c: []}]
cond: num == 5
inert: !unsafe "{{ num }}"
day: 2024-02-28
moment: 2024-02-28 13:04:05.25
zoned: 2024-02-28T13:04:05+02:00
usesnum: "{{ num }}"
usesx: "{{ x }}"
