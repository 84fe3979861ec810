# Medians, follow-up and hazard ratios by group, on the simulated data of follow_up.R.
library(survival)
data <- as.data.frame(jsonlite::read_json("follow_up.json", simplifyVector = TRUE)$data)
data$group <- cut(data$x1, c(-Inf, -0.5, 0.5, Inf), c("low", "middle", "high"), right = FALSE)
# A third of the events compete, and months are spread so that no times tie.
data$cause <- data$status * (1 + (seq_len(nrow(data)) %% 3 == 0))
data$exact <- data$time + seq_len(nrow(data)) / 100

medians <- function(formula, data) {
  found <- quantile(survfit(formula, data, conf.type = "log-log"), 0.5)
  cbind(found$quantile, found$lower, found$upper)
}
by_column <- function(column) {
  formula <- reformulate(column, quote(Surv(time, status)))
  cox <- coxph(formula, data)
  list(
    medians = medians(formula, data),
    ratios = exp(cbind(coef(cox), confint(cox))),
    log_rank = survdiff(formula, data)$pvalue
  )
}
fine_gray <- cmprsk::crr(data$exact, data$cause, model.matrix(~group, data)[, -1], gtol = 1e-12)
# Curves that rest at a half: until an event, and to the end.
flat <- data.frame(time = c(1:4, 1, 2, 5, 9), status = c(rep(1, 6), 0, 0), arm = rep(1:2, each = 4))

jsonlite::write_json(list(
  group = by_column("group"),
  type = by_column("type"),
  follow_up = medians(Surv(time, 1 - status) ~ 1, data),
  subdistribution = summary(fine_gray)$conf.int[, c(1, 3, 4)],
  flat = list(data = flat, medians = medians(Surv(time, status) ~ arm, flat)),
  versions = list(
    R = R.version.string,
    survival = as.character(packageVersion("survival")),
    cmprsk = as.character(packageVersion("cmprsk"))
  )
), "kaplan_meier.json", digits = NA, dataframe = "columns", auto_unbox = TRUE, na = "null")
