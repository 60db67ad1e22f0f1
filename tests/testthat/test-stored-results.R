# Fits that a release stored, against the results that it gave for them.

for (folder in Sys.glob(test_path("fixtures", "results-*"))) {
  stored <- readRDS(file.path(folder, "fits.rds"))
  expect_stored_results <- function(fit, name, parts = TRUE) {
    wanted <- stored$results[[name]]
    results <- stored_results(fit, stored$data, stored$fresh)
    results <- Map(as_stored, results, wanted)
    expect_equal(results[parts], wanted[parts], tolerance = 1e-12, info = name)
  }

  test_that(paste("the fits in", basename(folder), "give their results"), {
    for (name in names(stored$fits)) {
      expect_stored_results(stored$fits[[name]], name)
      from_json <- read_tree(file.path(folder, paste0(name, ".json")))
      expect_stored_results(from_json, name)
    }
  })
}
