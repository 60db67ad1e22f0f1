# Fits that a release stored, against the results that it gave for them.

for (folder in Sys.glob(test_path("fixtures", "results-*"))) {
  stored <- readRDS(file.path(folder, "fits.rds"))
  # "A" was stored as a new level, and is now refused as a misspelling of "a".
  stored$fresh$text <- sub("^A$", "new level", stored$fresh$text)
  expect_stored_results <- function(fit, name) {
    wanted <- stored$results[[name]]
    results <- stored_results(fit, stored$data, stored$fresh)
    results <- Map(as_stored, results, wanted)
    # Code may be spelled in another way, but must choose the same rows.
    chosen <- function(code) eval(str2lang(code), stored$fresh, globalenv())
    results$rules$code <- lapply(results$rules$code, chosen)
    wanted$rules$code <- lapply(wanted$rules$code, chosen)
    # Before format 3, steps followed the predicted class and not the event, and
    # the terms of equations were not centred.
    restated <- !is.null(event_of(fit)) || has_equations(fit$settings)
    if (restated && stored$fits[[name]]$format < 3L) {
      results$changes <- wanted$changes <- NULL
    }
    expect_equal(results, wanted, tolerance = 1e-12, info = name)
  }

  test_that(paste("the fits in", basename(folder), "give their results"), {
    for (name in names(stored$fits)) {
      expect_stored_results(stored$fits[[name]], name)
      from_json <- read_tree(file.path(folder, paste0(name, ".json")))
      expect_stored_results(from_json, name)
    }
  })

  is_plain <- function(fit) {
    is.call(fit$call$formula) && is.null(c(fit$edited, fit$tree$linear))
  }
  for (name in names(Filter(is_plain, stored$fits))) {
    test_that(paste(basename(folder), name, "grows the same tree again"), {
      again <- update(stored$fits[[name]], data = stored$data)
      wanted <- stored$results[[name]]$nodes
      expect_equal(as_stored(tree_nodes(again), wanted), wanted)
    })
  }
}
