# How the lists of packages are fetched.
- {name: update_cache_retries, type: int, default: 5, description: How many times to try fetching the lists.}
- name: update_cache_retry_max_delay
  type: int
  default: 12
  description: The longest pause between those tries, in seconds.
