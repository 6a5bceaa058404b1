# pip builds the wheel, through backend.py. Its tests need it installed, so .ci/run runs them.
EXTRA_DIST += \
	pyproject.toml python/backend.py \
	python/lcadvise/__init__.py python/lcadvise/__main__.py python/lcadvise/py.typed \
	python/lcadvise/_advice.py python/lcadvise/_command.py python/lcadvise/_install.py \
	python/lcadvise/_kernels.py python/lcadvise/_launch.py python/lcadvise/_library.py \
	python/tests/fake_kernel.c python/tests/test_advise.py python/tests/test_gpu.py \
	python/tests/test_launch.py python/tests/test_notebook.py python/tests/test_wheel.py \
	examples/first-lesson.ipynb examples/python/core_scale.py examples/python/cupy_saxpy.py \
	examples/python/numba_transpose.py bench/python_calls.py
