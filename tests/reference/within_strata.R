# Harrell's C within strata, on simulated rows with tied times and tied scores.
library(survival)
library(jsonlite)

set.seed(16)
n <- 120
site <- sample(c("A", "B", "C"), n, replace = TRUE)
x <- round(rnorm(n) + 2 * (site == "B"), 1)
onset <- rexp(n, exp(0.8 * x - 2.6 * (site == "B")) / 30)
loss <- runif(n, 10, 90)
data <- data.frame(site, x, time = ceiling(pmin(onset, loss)), status = as.integer(onset <= loss))

within <- concordance(coxph(Surv(time, status) ~ x + strata(site), data))
write_json(
  list(data = data, c_index = within$concordance, se = sqrt(within$var),
    versions = list(survival = format(packageVersion("survival")))),
  "within_strata.json", dataframe = "columns", digits = NA, auto_unbox = TRUE
)
