# Writes the stored file of version 1 of the JSON format, and what the fit
# predicted. Run from the package's root. The files stand for those that users
# hold, so do not write them again after a release: add a new version's.
library(cartreg)

air <- transform(airquality, Month = month.abb[Month])
set.seed(1)
fit <- cart_regressor(
  log(Ozone) ~ Solar.R + sqrt(Wind) + scale(Temp) + Month,
  air,
  leaf = "linear",
  shrink = "cv",
  max_depth = 3
)

folder <- file.path("tests", "testthat", "fixtures")
write_tree(fit, file.path(folder, "tree-v1.json"))
write.csv(
  predict(fit, air, interval = "prediction", level = 0.8),
  file.path(folder, "tree-v1-predictions.csv"),
  row.names = FALSE
)
