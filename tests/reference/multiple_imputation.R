# Chained equations, Rubin's rules and the D1 and D2 tests, on simulated rows.
suppressMessages({library(mice); library(survival); library(jsonlite)})
set.seed(21)
n <- 300
age <- round(rnorm(n, 65, 8))
z <- (age - 65) / 8
size <- round(exp(2.5 + 0.3 * z + rnorm(n, 0, 0.6)), 1)
stage <- cut(log(size) + rlogis(n, 0, 0.6), c(-Inf, 2.2, 3.1, Inf), c("a", "b", "c"))
smoker <- rbinom(n, 1, plogis(0.5 * z))
risk <- log(size) - 2.5 + 0.3 * z + 0.8 * (stage == "c") + 0.7 * smoker
first <- rexp(n, exp(0.7 * risk - 1)); second <- rexp(n, exp(0.6 * z - 0.5 * smoker - 1.5))
time <- pmin(first, second, runif(n, 1, 5))
d <- data.frame(age, size, stage, smoker, y = rbinom(n, 1, plogis(risk - 0.8)), time = round(time, 2) + 0.01,
                cause = (time == first) + 2 * (time == second))
d$size[runif(n) < plogis(-1.2 + 0.6 * z + 0.6 * d$y)] <- NA
d$stage[runif(n) < plogis(-1.3 - 0.5 * z)] <- NA
d$smoker[runif(n) < 0.2] <- NA

terms <- with(d, data.frame(age, log_size = log(size), stage, smoker = factor(smoker)))
d$event <- as.numeric(d$cause == 1); d$other <- as.numeric(d$cause == 2)
own <- data.frame(event = d$event, hazard = nelsonaalen(d, time, event))
theirs <- data.frame(other = d$other, other_hazard = nelsonaalen(d, time, other))
fits <- function(outcome, regress, m) {
  imputed <- mice(cbind(terms, outcome), m = m, maxit = 10, printFlag = FALSE)
  lapply(complete(imputed, "all"), function(x) regress(cbind(x[names(terms)], d[c("y", "time", "event", "other")])))
}
logistic <- function(x) glm(y ~ age + log_size + stage + smoker, binomial, x)
cox <- function(x) coxph(Surv(time, event) ~ age + log_size + stage + smoker, x)
competing <- function(x) coxph(Surv(time, other) ~ age + log_size + stage + smoker, x)
pooled <- function(each) {
  p <- pool(as.mira(each)); s <- summary(p, conf.int = TRUE)
  list(estimate = s$estimate, se = s$std.error, lower = s$conf.low, upper = s$conf.high, p_value = s$p.value,
       df = s$df, missing_information = p$pooled$fmi, between = p$pooled$b, complete_df = p$pooled$dfcom[1])
}

few <- fits(d["y"], logistic, 6)
without <- function(each, term) as.mira(lapply(each, function(fit)
  glm(update(formula(fit), paste("~ . -", term)), binomial, fit$data)))
tests <- list(D1 = D1(as.mira(few), without(few, "stage"), dfcom = 1e12)$result[1, 1:4],
              D1_small = D1(as.mira(few), without(few, "stage"))$result[1, 1:4],
              D2 = D2(as.mira(few), without(few, "stage"))$result[1, 1:4])
both <- fits(cbind(own, theirs), function(x) list(cox(x), competing(x)), 200)

write_json(list(
  versions = list(R = R.version.string, mice = as.character(packageVersion("mice"))),
  data = d,
  few = list(estimates = unname(lapply(few, function(fit) unname(coef(fit)))),
             covariances = unname(lapply(few, function(fit) unname(vcov(fit)))),
             pooled = pooled(few), tests = lapply(tests, unname)),
  logistic = pooled(fits(d["y"], logistic, 200)), cox = pooled(fits(own, cox, 200)),
  cause = pooled(lapply(both, `[[`, 1)), competing = pooled(lapply(both, `[[`, 2))
), "multiple_imputation.json", digits = 12, auto_unbox = TRUE, dataframe = "columns", na = "null")
