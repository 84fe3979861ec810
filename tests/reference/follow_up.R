# Variance inflation, rank tests, and curves by risk group, on simulated data.
library(survival)
set.seed(4)
n <- 80
latent <- matrix(rnorm(n * 3), n)
x <- round(latent[, c(1, 1, 1, 2, 2, 2, 3, 3)] + matrix(rnorm(n * 8), n) %*% diag(c(
  0.1, 0.2, 0.6, 0.15, 0.3, 0.25, 0.2, 1
)), 2)
colnames(x) <- paste0("x", 1:8)
due <- ceiling(rexp(n, 0.06 * exp(x[, 1])))
end <- ceiling(runif(n, 2, 40))
data <- data.frame(
  x,
  size = round(latent[, 3] + rnorm(n, sd = 0.15), 2),
  type = as.character(cut(latent[, 2] + rnorm(n, sd = 3), c(-Inf, -1, 1, Inf), c("a", "b", "c"))),
  grade = round(latent[, 1] + rnorm(n, sd = 4)),
  time = pmin(due, end), status = as.integer(due <= end)
)

drop_collinear <- function(named) {
  left <- colnames(x)
  repeat {
    vif <- car::vif(lm(reformulate(c(named, left), "time"), data))
    vif <- (if (is.matrix(vif)) vif[, "GVIF"] else vif)[left]
    if (max(vif) < 10) return(as.list(vif))
    left <- setdiff(left, names(which.max(vif)))
  }
}

group <- cut(data$x1, c(-Inf, -0.5, 0.5, Inf), c("low", "middle", "high"), right = FALSE)
curves <- summary(survfit(Surv(time, status) ~ group, data), times = c(3, 8))
sides <- summary(survfit(Surv(time, status) ~ I(x1 < -0.5), data), times = 12)$surv
sizes <- as.vector(table(data$x1 < -0.5))

jsonlite::write_json(list(
  data = data,
  vif = drop_collinear(NULL),
  vif_named = drop_collinear(c("size", "type")),
  kruskal = apply(x, 2, function(v) kruskal.test(v, factor(data$type))$p.value),
  spearman = as.vector(cor(x, data$grade, method = "spearman")),
  log_rank = survdiff(Surv(time, status) ~ group, data)$pvalue,
  risk = 1 - curves$surv,
  low_among_cases = prop.table(sizes * (1 - sides))[2],
  low_among_controls = prop.table(sizes * sides)[2],
  versions = list(
    R = R.version.string,
    car = as.character(packageVersion("car")),
    survival = as.character(packageVersion("survival"))
  )
), "follow_up.json", digits = NA, dataframe = "columns", auto_unbox = TRUE)
