# For clusters. From the root of a clone:  conda env create --file envs/conda.yaml
name: lexbridge
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:  # pip runs in this file's folder
      - --constraint constraints.txt
      - --editable ..[slurm]
