# Recalibration of a logistic and a Cox model on simulated patients from another site.
library(survival)
set.seed(31)
cohort <- function(n, shift, strength) {
  d <- data.frame(a = round(rnorm(n), 3), b = round(rnorm(n), 3), site = sample(c("p", "q"), n, TRUE))
  signal <- strength * (d$a - 0.5 * d$b)
  d$y <- rbinom(n, 1, plogis(shift + signal))
  onset <- ceiling(rexp(n, exp(shift + signal + (d$site == "q")) / 20))
  end <- sample(10:40, n, TRUE)
  transform(d, time = pmin(onset, end), status = as.integer(onset <= end))
}
dev <- cohort(120, 0, 1.4)
new <- cohort(120, -0.8, 0.8)
tight <- glm.control(epsilon = 1e-13)

new$lp <- predict(glm(y ~ a + b, binomial, dev, control = tight), new)
logistic <- lapply(list(intercept = y ~ offset(lp), slope = y ~ lp), function(f) {
  fit <- glm(f, binomial, new, control = tight)
  list(coef = I(unname(coef(fit))), risk = unname(fitted(fit)))
})

new$lp <- drop(as.matrix(new[c("a", "b")]) %*% coef(coxph(Surv(time, status) ~ a + b + strata(site), dev)))
updated <- list(
  intercept = coxph(Surv(time, status) ~ lp + strata(site), new, init = 1, iter.max = 0),
  slope = coxph(Surv(time, status) ~ lp + strata(site), new)
)
cox <- lapply(updated, function(fit) {
  list(slope = unname(coef(fit)), risk = 1 - summary(survfit(fit, new[1:12, ]), times = 15)$surv)
})
new$lp <- NULL

jsonlite::write_json(list(
  versions = sapply(c("stats", "survival"), function(p) format(packageVersion(p)), simplify = FALSE),
  dev = as.list(dev), new = as.list(new), logistic = logistic, cox = cox
), "recalibration.json", digits = NA, auto_unbox = TRUE)
