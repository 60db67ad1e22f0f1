# Makes inst/extdata/singer.csv and data/singer.rda. Run from the root:
#   Rscript data-raw/singer.R
#
# The table is synthetic. Liking is a sum of three steps and some noise, so that
# a small tree can find the steps again.

set.seed(2, "Mersenne-Twister", "Inversion", "Rejection")
rows <- 30
age <- sample(14:60, rows, replace = TRUE)
gender <- sample(rep(c("female", "male"), rows / 2))
spending <- 10 * sample(1:12, rows, replace = TRUE)

young <- age <= 30
liking <- 25 +
  40 * young +
  20 * (young & gender == "female") +
  20 * (!young & spending > 60) +
  rnorm(rows, sd = 5)
liking <- pmin(pmax(round(liking), 0), 100)

write.csv(
  data.frame(age, gender, spending, liking),
  "inst/extdata/singer.csv",
  quote = FALSE,
  row.names = FALSE
)
singer <- read.csv("inst/extdata/singer.csv")
save(singer, file = "data/singer.rda")
