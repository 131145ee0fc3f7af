all:
  hosts:
    web[1:999]:
    <img src=x>:
