# Univariable and multivariable ratios, with overall tests, on simulated lesions.
suppressMessages({library(survival); library(cmprsk); library(jsonlite)})
set.seed(17)
n <- 160
patient <- sample(70, n, replace = TRUE)
d <- data.frame(patient, age = round(rnorm(70, 65, 9))[patient], volume = round(rlnorm(n, 7, 1)),
                stage = sample(c("I", "II", "III"), n, replace = TRUE), site = sample(c("a", "b"), n, TRUE))
lp <- 0.03 * (d$age - 65) + 0.5 * (log(d$volume) - 7) + 0.6 * (d$stage == "III") + rnorm(70, sd = 0.5)[patient]
d$y <- rbinom(n, 1, plogis(lp))
times <- cbind(runif(n, 0.5, 4), rexp(n, 0.4 * exp(lp)), rexp(n, 0.2))
d$time <- round(apply(times, 1, min), 6)
d$cause <- apply(times, 1, which.min) - 1
d$died <- as.integer(d$cause == 1)

terms <- c("age", "log(volume)", "stage")
tight <- glm.control(epsilon = 1e-14, maxit = 100)
wald <- function(b, v) {
  se <- sqrt(diag(v))
  rows <- data.frame(term = sub("stage(.*)", "stage[\\1]", names(b)), estimate = exp(b),
                     lower = exp(b - qnorm(0.975) * se), upper = exp(b + qnorm(0.975) * se),
                     p_value = 2 * pnorm(-abs(b / se)), row.names = NULL)
  rows[rows$term != "(Intercept)", ]
}
logistic <- function(x) glm(reformulate(x, "y"), binomial, d, control = tight)
cox <- function(x) coxph(reformulate(c(x, "strata(site)"), "Surv(time, died)"), d)
# By patient, with one Newton step after leaving each out.
jackknife <- function(f) tcrossprod(sapply(unique(d$patient), function(left_out) {
  rest <- suppressWarnings(glm(formula(f), binomial, d[d$patient != left_out, ], start = coef(f), control = list(maxit = 1)))
  coef(rest) - coef(f)
}))
families <- list(
  logistic = function(x) { f <- logistic(x); wald(coef(f), vcov(f)) },
  clustered = function(x) { f <- logistic(x); wald(coef(f), jackknife(f)) },
  cox = function(x) { f <- cox(x); wald(coef(f), vcov(f)) },
  fine_gray = function(x) {
    f <- crr(d$time, d$cause, model.matrix(reformulate(x), d)[, -1, drop = FALSE], gtol = 1e-12)
    wald(f$coef, diag(pmax(diag(f$var), diag(f$invinf)), length(f$coef)))
  })
ratios <- lapply(families, function(f)
  list(Univariable = do.call(rbind, lapply(terms, f)), Multivariable = f(terms)))
overall <- lapply(list(logistic = logistic, cox = cox), function(f) {
  p <- function(small, large) pchisq(2 * (tail(c(logLik(f(large))), 1) - c(logLik(f(small)))), 2, lower.tail = FALSE)
  list(Univariable = p("1", "stage"), Multivariable = p(terms[1:2], terms))
})
packages <- c("survival", "cmprsk")
versions <- c(list(R = R.version.string), sapply(packages, function(p) format(packageVersion(p)), simplify = FALSE))
write_json(list(versions = versions, data = d, ratios = ratios, overall = overall), "associations.json",
           digits = NA, auto_unbox = TRUE, dataframe = "columns")
