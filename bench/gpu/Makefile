# Builds the benchmark from the core alone: no R, Rcpp or OpenCL headers. It
# leaves out linear leaves, the only users of Armadillo.
CORE = ../../src/core
BUILD = build
CXXFLAGS = -O2

FOLDERS = util data tree loss search/greedy source/memory source/gpu fit
LEFT_OUT = %/metrics.cpp %/stretches.cpp %/loss_bound.cpp $(CORE)/search/greedy/linear_%
SOURCES = $(CORE)/leaf/leaf_model.cpp \
  $(filter-out $(LEFT_OUT),$(wildcard $(FOLDERS:%=$(CORE)/%/*.cpp)))
OBJECTS = $(SOURCES:$(CORE)/%.cpp=$(BUILD)/%.o)
COMPILE = mkdir -p $(@D) && $(CXX) -std=c++17 -pthread -I../../src -MMD $(CXXFLAGS) -c $< -o $@

$(BUILD)/gpu-bench: $(BUILD)/main.o $(OBJECTS)
	$(CXX) -pthread $(CXXFLAGS) $^ -ldl -o $@

$(BUILD)/main.o: main.cpp
	$(COMPILE)

$(BUILD)/%.o: $(CORE)/%.cpp
	$(COMPILE)

-include $(OBJECTS:.o=.d) $(BUILD)/main.d
