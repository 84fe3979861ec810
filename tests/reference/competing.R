# Competing risks on simulated rows: `time` has no ties, and `month` has many.
library(survival)
library(cmprsk)
library(riskRegression)
library(prodlim)
set.seed(18)
n <- 200
d <- data.frame(
  id = 1:n, patient = sample(rep(1:100, 2)), x = round(rnorm(n), 3), z = round(rnorm(n), 3),
  arm = sample(c("a", "b", "c"), n, TRUE), centre = sample(c("north", "south"), n, TRUE)
)
event <- rexp(n, exp(0.7 * d$x + 0.5 * (d$arm == "b")) / 20)
death <- rexp(n, exp(0.8 * d$z + 0.3 * d$x) / 25)
censor <- runif(n, 0, 40)
d$time <- round(pmin(event, death, censor), 5)
d$status <- ifelse(censor < pmin(event, death), 0, ifelse(event < death, 1, 2))
d$month <- ceiling(d$time)
d$state <- factor(d$status, 0:2)
stopifnot(!anyDuplicated(d$time))
times <- c(5, 10, 20)
tight <- coxph.control(eps = 1e-12, toler.chol = 1e-13, iter.max = 50)
new <- d[1:6, ]

incidence <- function(time) {
  curve <- summary(survfit(Surv(time, d$state) ~ 1), times = times)
  found <- cuminc(time, d$status, d$arm)
  list(
    risk = curve$pstate[, 2], se = curve$std.err[, 2],
    by_arm = timepoints(found, times)$est[1:3, ],
    gray = found$Tests[1, "pv"], gray_two = cuminc(time, d$status, d$centre)$Tests[1, "pv"]
  )
}

states <- coxph(Surv(time, state) ~ x + z, d, id = id, control = tight)
csc <- CSC(Hist(time, status) ~ x + z, d)
stratified <- CSC(Hist(time, status) ~ x + z + strata(centre), d)
cause_specific <- list(
  coefficients = unname(coef(states)), se = unname(sqrt(diag(states$naive.var))),
  risk = t(summary(survfit(states, new), times = times)$pstate[, , 2]),
  product_limit = predictRisk(csc, new, times, cause = 1),
  stratified = predictRisk(stratified, new, times, cause = 1)
)

fg <- crr(d$time, d$status, d[c("x", "z")], gtol = 1e-12, maxiter = 50)
curves <- predict(fg, as.matrix(new[c("x", "z")]))
long <- finegray(Surv(month, state) ~ x + z + patient, d, etype = "1")
tied <- coxph(
  Surv(fgstart, fgstop, fgstatus) ~ x + z, long, weights = fgwt, cluster = patient, control = tight
)
fine_gray <- list(
  coefficients = unname(fg$coef), se = sqrt(diag(fg$var)), model_se = sqrt(diag(fg$invinf)),
  risk = t(curves[findInterval(times, curves[, 1]), -1]),
  tied = unname(coef(tied)), tied_se_by_patient = sqrt(diag(tied$var)),
  tied_risk = t(1 - summary(survfit(tied, new), times = times)$surv)
)

d$risk <- plogis(-1 + 0.7 * d$x - 0.3 * d$z)
d$rival <- plogis(-1 + 0.5 * d$x)
scored <- function(formula) {
  found <- Score(
    list(risk = d$risk, rival = d$rival), formula, d,
    times = 10, cause = 1, null.model = FALSE, cens.model = "km"
  )
  list(
    auc = found$AUC$score$AUC, auc_se = found$AUC$score$se,
    auc_difference_se = found$AUC$contrasts$se,
    brier = found$Brier$score$Brier, brier_se = found$Brier$score$se
  )
}
never <- ifelse(d$status == 2, 1000, d$month)

jsonlite::write_json(
  list(
    data = d[setdiff(names(d), c("id", "state"))], times = times,
    incidence = list(time = incidence(d$time), month = incidence(d$month)),
    cause_specific = cause_specific, fine_gray = fine_gray,
    scores = list(time = scored(Hist(time, status) ~ 1), month = scored(Hist(month, status) ~ 1)),
    concordance = with(
      concordance(Surv(never, d$status == 1) ~ d$risk, reverse = TRUE),
      list(estimate = concordance, se = sqrt(var))
    ),
    versions = sapply(
      c("survival", "cmprsk", "riskRegression"), function(p) format(packageVersion(p)),
      simplify = FALSE
    )
  ),
  "competing.json", digits = NA, auto_unbox = TRUE, dataframe = "columns", na = "null"
)
