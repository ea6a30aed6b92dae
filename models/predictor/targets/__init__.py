"""What is predicted beside the likeliest cause: every cause that applies, the articles and the term."""
