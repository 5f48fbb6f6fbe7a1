"""Parts of each compiled sentence learner, under the conventions of `streamlearn.compiled`."""
