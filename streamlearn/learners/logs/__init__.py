"""The learner for logs: templates of lines, whose slots open by their own history."""
