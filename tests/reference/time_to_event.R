# AUC(t), Brier score, C index, Kaplan-Meier, calibration and power, on simulated cohorts.
suppressMessages({library(survival); library(prodlim); library(riskRegression); library(survivalROC); library(pROC)})
set.seed(4)
n <- 300
x <- rnorm(n)
event_time <- rexp(n, 0.06 * exp(x))
censoring <- runif(n, 0, 36)
d <- data.frame(
  time = round(pmin(event_time, censoring), 6), status = as.integer(event_time <= censoring),
  a = round(x + rnorm(n, sd = 0.4), 6), b = round(x + rnorm(n, sd = 1.2), 6),
  patient = sample(150, n, replace = TRUE)
)
d$risk_a <- round(plogis(0.2 + 1.1 * d$a), 6)
d$risk_b <- round(plogis(0.8 * d$b), 6)
tied <- transform(d, time = ceiling(time), a = round(a, 1), b = round(b))
times <- c(3, 12, 20)

summarise <- function(d) {
  score <- function(models, ...) Score(
    models, Hist(time, status) ~ 1, data = d, null.model = FALSE, cens.model = "km", ...
  )
  auc <- score(list(a = d$a, b = d$b), times = times, metrics = "auc")$AUC
  brier <- score(list(a = d$risk_a, b = d$risk_b), times = 12, metrics = "brier")$Brier
  index <- function(...) {
    fit <- concordance(Surv(time, status) ~ a, d, reverse = TRUE, ...)
    list(estimate = fit$concordance, se = sqrt(fit$var))
  }
  by_patient <- concordance(Surv(time, status) ~ a, d, reverse = TRUE, cluster = patient)
  heagerty <- function(marker, ...) lapply(times, function(t) {
    survivalROC(d$time, d$status, marker, predict.time = t, ...)[c("AUC", "TP", "FP")]
  })
  km <- heagerty(d$a, method = "KM")
  nne <- heagerty(rank(d$a), method = "NNE", span = 0.25 * n^-0.2)
  # Heagerty's estimator from its definition: survivalROC narrows the windows of the top scores.
  windows <- sapply(rank(d$a), function(r) {
    near <- abs(rank(d$a) - r) / n < 0.25 * n^-0.2
    summary(survfit(Surv(time, status) ~ 1, d[near, ]), times = times, extend = TRUE)$surv
  })
  ordered <- (sign(outer(d$a, d$a, "-")) + 1) / 2
  defined <- apply(windows, 1, function(s) sum(outer(1 - s, s) * ordered) / sum(1 - s) / sum(s))
  curve <- summary(survfit(Surv(time, status) ~ 1, d, conf.type = "log-log"), times = times)
  g <- prodlim(Hist(time, status) ~ 1, d, reverse = TRUE)
  g_at <- stepfun(g$time, c(1, g$surv))
  case <- d$time <= 12 & d$status == 1
  w <- ifelse(case, 1 / g_at(d$time - 1e-8), (d$time > 12) / g_at(12))
  logit <- qlogis(d$risk_a)
  tight <- glm.control(epsilon = 1e-13)
  list(
    data = d, auc = auc$score, auc_contrast = auc$contrasts,
    brier = brier$score, brier_contrast = brier$contrasts,
    harrell = index(), harrell_12 = index(ymax = 12), uno_20 = index(timewt = "n/G2", ymax = 20),
    harrell_patient_se = sqrt(by_patient$var),
    km = sapply(km, `[[`, "AUC"), km_roc_12 = km[[2]], nne = sapply(nne, `[[`, "AUC"),
    nne_defined = defined,
    curve = curve[c("surv", "std.err", "lower", "upper", "n.risk")], weights_12 = w,
    intercept = unname(coef(glm(case ~ offset(logit), quasibinomial, weights = w, control = tight))),
    slope = unname(coef(glm(case ~ logit, quasibinomial, weights = w, control = tight))[2])
  )
}

plans <- expand.grid(auc = c(0.7, 0.8, 0.9), ratio = c(0.5, 1, 2))
plans$cases <- mapply(function(auc, ratio) {
  power.roc.test(auc = auc, power = 0.9, kappa = ratio)$ncases
}, plans$auc, plans$ratio)
powers <- data.frame(cases = c(31, 51, 10), controls = c(61, 41, 25))
powers$power <- mapply(function(cases, controls) {
  power.roc.test(auc = 0.7, ncases = cases, ncontrols = controls)$power
}, powers$cases, powers$controls)

packages <- c("survival", "riskRegression", "prodlim", "survivalROC", "pROC")
jsonlite::write_json(
  list(
    times = times, distinct = summarise(d), tied = summarise(tied), plans = plans, powers = powers,
    versions = sapply(packages, function(p) as.character(packageVersion(p)), simplify = FALSE)
  ),
  "time_to_event.json", digits = NA, auto_unbox = TRUE, dataframe = "columns"
)
