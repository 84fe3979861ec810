# Cox models on simulated rows with many ties, two strata and two rows per patient.
library(survival)
set.seed(4)
n <- 120
d <- data.frame(
  patient = sample(rep(1:60, 2)), x = round(rnorm(n), 3), z = round(rnorm(n, 50, 10), 1),
  kind = sample(c("a", "b", "c"), n, TRUE), centre = sample(c("north", "south"), n, TRUE)
)
rate <- exp(0.7 * d$x + 0.5 * (d$kind == "b") + rnorm(60, sd = 0.7)[d$patient] + (d$centre == "north"))
event <- ceiling(rexp(n, rate / 10))
censor <- ceiling(runif(n, 0, 25))
d$time <- pmin(event, censor)
d$status <- as.integer(event <= censor)
d$x[7] <- NA
tight <- coxph.control(eps = 1e-12, toler.chol = 1e-13, iter.max = 50)
times <- c(8, 0.5, 3, 1)

summarise <- function(formula) {
  complete <- na.omit(d)
  fit <- coxph(formula, complete, control = tight, model = TRUE)
  robust <- coxph(formula, complete, control = tight, robust = TRUE)
  clustered <- coxph(formula, complete, control = tight, cluster = patient)
  risk <- sapply(1:6, function(i) {
    1 - summary(survfit(fit, complete[i, ]), times = sort(times), extend = TRUE)$surv[rank(times)]
  })
  without <- sapply(c("x", "z", "kind"), function(term) {
    coxph(update(formula, paste(". ~ . -", term)), complete, control = tight)$loglik[2]
  })
  zph <- cox.zph(fit)$table
  list(
    coefficients = unname(coef(fit)), se = unname(sqrt(diag(vcov(fit)))),
    robust_se = unname(sqrt(diag(vcov(robust)))), cluster_se = unname(sqrt(diag(vcov(clustered)))),
    lower = unname(exp(confint(fit))[, 1]), p_value = unname(summary(fit)$coefficients[, 5]),
    loglik = fit$loglik, likelihood_ratio = unname(2 * (fit$loglik[2] - without)),
    zph = unname(zph[, "chisq"]), zph_p = unname(zph[, "p"]), risk = risk
  )
}
jsonlite::write_json(
  list(
    data = d, times = times,
    plain = summarise(Surv(time, status) ~ x + z + kind),
    stratified = summarise(Surv(time, status) ~ x + z + kind + strata(centre)),
    versions = list(survival = format(packageVersion("survival")))
  ),
  "cox.json", digits = NA, auto_unbox = TRUE, dataframe = "columns", na = "null"
)
