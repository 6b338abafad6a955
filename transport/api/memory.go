package api

func (s *server) memoryRoutes() {
	query(s, "listLearnings", "/learnings", "List what lanes have learnt", byQuery(s.Views.Learnings))
	query(s, "getLearning", "/learnings/{id}", "Get a learning", byID(s.Views.Learning))
}
