# Errors by patient, from one Newton step without each, for the rows of three other references.
library(survival)
rows <- function(name) na.omit(as.data.frame(jsonlite::fromJSON(paste0(name, ".json"))$data))
tight <- coxph.control(eps = 1e-12, toler.chol = 1e-13, iter.max = 50)

# `fit(rows, ...)` passes its other arguments to coxph.
cox_errors <- function(d, fit) {
  best <- coef(fit(d, control = tight))
  steps <- sapply(unique(d$patient), function(left_out) {
    rest <- fit(d[d$patient != left_out, ], init = best, control = coxph.control(iter.max = 0))
    rest$var %*% colSums(residuals(rest, "score", weighted = TRUE))
  })
  sqrt(rowSums(steps^2))
}
cox <- function(formula) cox_errors(rows("cox"), function(d, ...) coxph(formula, d, x = TRUE, ...))
fine_gray <- cox_errors(rows("competing"), function(d, ...) {
  long <- finegray(Surv(month, factor(status, 0:2)) ~ x + z, d, etype = "1")
  coxph(Surv(fgstart, fgstop, fgstatus) ~ x + z, long, weights = fgwt, robust = FALSE, x = TRUE, ...)
})
d <- rows("logistic")
logistic <- glm(y ~ x + z + site, binomial, d, control = glm.control(1e-14, 100))
best <- coef(logistic)
steps <- sapply(unique(d$patient), function(left_out) {
  rest <- suppressWarnings(update(logistic, data = d[d$patient != left_out, ], start = best, control = list(maxit = 1)))
  coef(rest) - best
})

jsonlite::write_json(
  list(
    plain = cox(Surv(time, status) ~ x + z + kind),
    stratified = cox(Surv(time, status) ~ x + z + kind + strata(centre)),
    fine_gray = fine_gray, logistic = unname(sqrt(rowSums(steps^2))),
    versions = sapply(c("stats", "survival"), function(p) format(packageVersion(p)), simplify = FALSE)
  ),
  "jackknife.json", digits = NA, auto_unbox = TRUE
)
