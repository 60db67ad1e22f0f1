// The entry points that explain, edit and refit a given tree. Nodes, columns
// and rows are counted from 1.
#include <algorithm>
#include <cmath>
#include <vector>

#include "convert.h"
#include "convert_tree.h"
#include "core/edit/refit.h"
#include "core/edit/regrow.h"
#include "core/fit/size.h"
#include "core/search/splitter.h"
#include "core/source/memory/memory_rows.h"

using cartreg::element;
using cartreg::Index;
using cartreg::read_doubles;
using cartreg::require;
using cartreg::Sample;
using Rcpp::as;
using Rcpp::Named;

namespace {

Index read_place(int number, std::size_t count, const char* what) {
  require(number >= 1 && static_cast<std::size_t>(number) <= count, what);
  return number - 1;
}

const int* read_leaves(SEXP leaf, R_xlen_t rows) {
  require(TYPEOF(leaf) == INTSXP && Rf_xlength(leaf) == rows, "leaf");
  return INTEGER_RO(leaf);
}

cartreg::Request request_for(const Rcpp::List& settings, const Sample& sample) {
  cartreg::Request request = cartreg::read_request(
      settings, sample.table(), sample.units(), sample.weighted());
  cartreg::set_case_weights(request.settings, sample);
  return request;
}

// A tree and all its training rows, whose leaves are `data$leaf`.
struct TrainedTree {
  TrainedTree(SEXP nodes, const std::vector<int>& level_counts, SEXP data,
              const Rcpp::List& settings)
      : tree(cartreg::read_tree(nodes, level_counts)),
        sample(cartreg::read_sample(data, settings)),
        request(request_for(settings, sample)),
        leaves(read_leaves(element(data, "leaf"), sample.table().rows)) {
    require(level_counts.size() == sample.table().width(), "predictors");
  }

  // A node, with the monotone bounds that growing left for node `within`.
  cartreg::NodeSite site(int number, int within) const {
    const Index node = read_place(number, tree.size(), "node");
    const auto last = static_cast<int>(tree.branch_end(node));
    cartreg::Rows rows;
    for (const Index row : sample.rows()) {
      if (leaves[row] >= number && leaves[row] <= last) rows.push_back(row);
    }
    require(!rows.empty(), "leaf");
    const auto [lower, upper] =
        tree.bounds(read_place(within, tree.size(), "node"), sample.table());
    const double unit = sample.units().response;
    return {tree,
            node,
            sample,
            request.settings,
            std::move(rows),
            {lower * unit, upper * unit}};
  }

  cartreg::Tree tree;
  Sample sample;
  cartreg::Request request;
  const int* leaves;
};

// `condition` is described in R/edit_condition.R. Its levels are checked when
// the new tree is next read.
cartreg::GivenSplit read_given(SEXP condition, SEXP values,
                               const std::vector<int>& level_counts,
                               Index rows) {
  const Index column = read_place(Rf_asInteger(element(condition, "variable")),
                                  level_counts.size(), "variable");
  SEXP codes = element(condition, "codes");
  SEXP missing = element(condition, "missing_first");
  return {
      column,
      read_doubles(values, rows, "columns"),
      static_cast<Index>(level_counts[column]),
      element(condition, "first") == R_NilValue,
      codes == R_NilValue ? std::vector<int>() : as<std::vector<int>>(codes),
      Rf_asReal(element(condition, "threshold")),
      missing == R_NilValue ? std::optional<bool>()
                            : Rf_asLogical(missing) == 1};
}

}  // namespace

// `data` may have unseen levels, and has no columns for constant leaves. `plan`
// is laid out as a `Refitting`.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_refit(SEXP tree, const std::vector<int>& level_counts,
                      SEXP data, const Rcpp::List& settings,
                      const Rcpp::List& plan, int threads) {
  const cartreg::Tree rules = cartreg::read_tree(tree, level_counts);
  SEXP response = element(data, "response");
  const R_xlen_t n = Rf_xlength(response);
  const cartreg::Table table = cartreg::read_training_table(
      element(data, "columns"), element(data, "layout"),
      static_cast<double>(n));
  const double* weights =
      read_doubles(element(data, "weights"), n, "weights", true);
  const double* counts =
      read_doubles(element(data, "counts"), n, "counts", true);
  Sample bare({{}, table.rows, table.classes},
              read_doubles(response, n, "response"),
              weights != nullptr ? weights : counts);
  if (counts != nullptr)
    bare = bare.counted(counts, cartreg::most_copies(settings));
  const Sample sample = bare.with(table, bare.rows());
  const cartreg::Request request = request_for(settings, sample);
  const cartreg::Refitting refitting{
      read_leaves(element(plan, "leaves"), n),
      as<std::vector<int>>(element(plan, "directions")),
      Rf_asLogical(element(plan, "exact")) == 1,
      as<double>(element(plan, "shrink")),
      read_doubles(element(plan, "counts"), rules.size(), "counts", true),
      read_doubles(element(plan, "losses"), rules.size(), "losses", true),
      element(settings, "max_terms") != R_NilValue};
  require(refitting.directions.size() == level_counts.size(), "predictors");
  require((refitting.counts == nullptr) == (refitting.losses == nullptr),
          "losses");
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  return cartreg::write_fit(
      cartreg::refit(rules, sample, request.settings, refitting,
                     {monitor, cartreg::read_threads(threads)}));
}

// `gains` are by node, as shares of the loss `unit`. `into` is the node that
// now holds the rows of each old one.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_snip(SEXP tree, const std::vector<int>& level_counts,
                     const std::vector<int>& nodes, SEXP gains, double unit) {
  cartreg::Fit fit;
  fit.tree = cartreg::read_tree(tree, level_counts);
  fit.unit = unit;
  std::vector<Index> places;
  places.reserve(nodes.size());
  for (const int node : nodes)
    places.push_back(read_place(node, fit.tree.size(), "nodes"));
  std::vector<int> into;
  for (const Index i :
       cartreg::snip(fit, places, read_doubles(gains, fit.tree.size(), "gain")))
    into.push_back(static_cast<int>(i + 1));
  Rcpp::List result = cartreg::write_fit(fit);
  result["into"] = into;
  return result;
}

// Splits `node` by `condition`, on a column with these `values`. The branch is
// grown again unless no row moves and `may_keep`. The result has the `fault`
// and the children's `values`, and if there is no fault the `grown` tree.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_set_split(SEXP tree, const std::vector<int>& level_counts,
                          SEXP data, const Rcpp::List& settings, int node,
                          int within, SEXP condition, SEXP values,
                          bool may_keep, int threads) {
  const TrainedTree trained(tree, level_counts, data, settings);
  const cartreg::NodeSite site = trained.site(node, within);
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  const cartreg::Workers workers(monitor, cartreg::read_threads(threads));
  const cartreg::PlacedSplit placed = cartreg::place_split(
      site,
      read_given(condition, values, level_counts, trained.sample.table().rows),
      workers);
  const bool kept = may_keep && placed.keeps_rows;
  Rcpp::RObject grown;
  if (placed.fault == cartreg::PlacedSplit::Fault::kNone) {
    cartreg::Fit fit;
    if (kept) {
      fit.tree = trained.tree;
      fit.tree.nodes[site.node].split = placed.split;
    } else {
      fit.tree = cartreg::regrow(site, placed, trained.request, workers);
      cartreg::count_cases(fit.tree, trained.sample);
    }
    grown = cartreg::write_fit(fit);
  }
  const double unit = trained.sample.units().response;
  const char* faults[] = {"none", "no_split", "empty_child", "disorder"};
  return Rcpp::List::create(
      Named("fault") = faults[static_cast<int>(placed.fault)],
      Named("values") =
          std::vector<double>{placed.values[0] / unit, placed.values[1] / unit},
      Named("grown") = grown, Named("kept") = kept,
      Named("names_missing") = placed.names_missing);
}

// The conditions are those for going left, and their `node` counts the
// candidates. The tree's own split is `chosen`, and is added unless the search
// `tried` it.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_candidates(SEXP tree, const std::vector<int>& level_counts,
                           SEXP data, const Rcpp::List& settings, int node) {
  const TrainedTree trained(tree, level_counts, data, settings);
  const cartreg::NodeSite site = trained.site(node, node);
  const cartreg::Node& own = site.tree.nodes[site.node];
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  auto [unsplit, candidates, given] = site.settings.splitter->candidates(
      cartreg::Cases(site.sample, site.rows).all(), site.bounds,
      own.is_leaf() ? nullptr : &own.split, site.settings, {monitor, 1});

  const auto is_own = [&](const cartreg::CandidateSplit& one) {
    return one.omitted == 0 && one.split == own.split;
  };
  const bool tried = std::any_of(candidates.begin(), candidates.end(), is_own);
  if (given && !tried) {
    auto at = candidates.begin();
    for (; at != candidates.end() && at->split.column <= own.split.column; ++at)
      given->penalty = at->split.column == own.split.column ? at->penalty : 0;
    candidates.insert(at, *given);
  }
  const cartreg::Units& units = site.sample.units();
  const auto loss = [&](double value) {
    return units.user_loss(value, site.settings.loss->degree());
  };
  std::vector<cartreg::Condition> conditions;
  std::vector<int> owners;
  std::vector<int> omitted;
  std::vector<double> threshold;
  std::vector<double> left_loss;
  std::vector<double> right_loss;
  std::vector<double> penalty;
  std::vector<bool> chosen;
  for (const cartreg::CandidateSplit& candidate : candidates) {
    conditions.push_back(cartreg::side_condition(candidate.split, true));
    owners.push_back(static_cast<int>(conditions.size()));
    omitted.push_back(static_cast<int>(candidate.omitted));
    const double cut = candidate.split.threshold;
    threshold.push_back(std::isnan(cut) ? NA_REAL : cut);
    left_loss.push_back(loss(candidate.left_loss));
    right_loss.push_back(loss(candidate.right_loss));
    penalty.push_back(loss(candidate.penalty));
    chosen.push_back(is_own(candidate));
  }
  // The children's losses round more than the search's gain does.
  const double slack = 4 * unsplit.gain_slack +
                       (1e-11 + 16 * cartreg::kEpsilon * own.n) * unsplit.loss;
  Rcpp::List table = cartreg::write_conditions(conditions, owners);
  table["omitted"] = omitted;
  return Rcpp::List::create(
      Named("conditions") = table, Named("threshold") = threshold,
      Named("left_loss") = left_loss, Named("right_loss") = right_loss,
      Named("penalty") = penalty, Named("chosen") = chosen,
      Named("tried") = tried,
      Named("unsplit") = Rcpp::List::create(
          Named("value") = unsplit.value / units.response,
          Named("loss") = loss(unsplit.loss), Named("slack") = loss(slack)),
      Named("stop") = cartreg::stop_name(
          site.settings.stop_at(own.n, own.depth, unsplit.stop)));
}

// Why each leaf is one, as far as the nodes alone can tell.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector core_stops(SEXP tree,
                                 const std::vector<int>& level_counts,
                                 SEXP settings) {
  const cartreg::Tree model = cartreg::read_tree(tree, level_counts);
  const cartreg::Table table{{}, 0, model.classes > 0 ? 2U : 0U};
  const cartreg::Settings limits =
      cartreg::read_settings(settings, table, {}, false);
  Rcpp::CharacterVector stops(model.size());
  for (Index i = 0; i < model.size(); ++i)
    stops[i] = cartreg::stop_name(cartreg::leaf_stop(model, i, limits));
  return stops;
}

// Fits `times` trees, which share the preparation of the columns. Each is grown
// on the bootstrap sample from draw(), and given to take().
// [[Rcpp::export(rng = false)]]
void core_resample(SEXP data, const Rcpp::List& settings, int times,
                   const Rcpp::Function& draw, const Rcpp::Function& take,
                   int buckets, int threads) {
  const Sample sample = cartreg::read_sample(data);
  cartreg::Request request = request_for(settings, sample);
  request.settings.buckets = buckets;
  // Drawing with replacement doubles the noise in a level's mean.
  for (double& weight : request.settings.case_weights) weight *= 2;
  cartreg::Monitor monitor(cartreg::poll_r(R_NilValue));
  const cartreg::Workers workers(monitor, cartreg::read_threads(threads));
  cartreg::MemoryStore store(sample, request.settings, workers);
  for (int k = 1; k <= times; ++k) {
    const Rcpp::RObject rows = draw();
    const Sample resample = sample.of(cartreg::read_rows(rows, sample));
    take(k, cartreg::write_tree(
                cartreg::fit(resample, store, request, workers).tree));
  }
}
