# Intervals for a paired difference, from the rows right by the first alone, by the second, and all.
counts <- list(c(1, 7, 21), c(40, 20, 160), c(5, 0, 30), c(0, 0, 12), c(3, 3, 6), c(9, 0, 9), c(130, 90, 2000))
cases <- lapply(counts, function(k) list(
  counts = k,
  exact = as.numeric(exact2x2::mcnemarExactDP(x = k[1], m = k[1] + k[2], n = k[3])$conf.int),
  asymptotic = as.numeric(PropCIs::scoreci.mp(k[2], k[1], k[3], 0.95)$conf.int)
))
versions <- sapply(c("exact2x2", "PropCIs"), function(name) format(packageVersion(name)), simplify = FALSE)
jsonlite::write_json(
  list(cases = cases, versions = versions), "paired_proportions.json", digits = NA, auto_unbox = TRUE
)
