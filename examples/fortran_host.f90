! A Fortran program that keeps and moves its own particles, and asks pairloop only for the forces:
! a Lennard-Jones melt, with positions in columns and forces in rows.
program fortran_host
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: error_unit
  use pairloop
  implicit none

  integer, parameter :: dp = c_double, cells = 6, total = 4 * cells**3
  real(dp), parameter :: spacing = (4 / 0.8442_dp)**(1 / 3.0_dp), side = cells * spacing
  real(dp), parameter :: dt = 0.005_dp
  real(dp), allocatable, target :: x(:, :), f(:, :)
  real(dp), allocatable :: v(:, :)
  integer(c_int32_t), allocatable, target :: ids(:)
  type(c_ptr), target :: columns(3)
  type(pl_box) :: box
  type(pl_system) :: system
  type(pl_dat) :: forces
  type(pl_array) :: energy
  type(pl_loop) :: loop
  real(dp) :: potential, kinetic
  integer :: step, k

  box%periodic = .true.
  do k = 1, 3
    box%vectors(k, k) = side
  end do
  call check(pl_system_create(box, system))
  call check(pl_dat_create(system, "forces", PL_F64, 3, forces))
  call check(pl_array_create(system, "energy", PL_F64, 1_c_int64_t, energy))
  call check(pl_energy_loop_create(system, "lj", "4 * (pow(r, -12) - pow(r, -6))", 2.5_dp, &
                                   PL_SHIFT_FORCE, loop))
  call check(pl_loop_set_outputs(loop, forces, energy, access=PL_INC_ZERO))

  call make_crystal()
  call find_forces()
  do step = 1, 200
    v = v + 0.5_dp * dt * f
    x = modulo(x + dt * transpose(v), side)
    call find_forces()
    v = v + 0.5_dp * dt * f
    if (mod(step, 100) /= 0) cycle
    kinetic = 0.5_dp * sum(v**2)
    call check(pl_system_reduce(system, PL_INC, PL_F64, kinetic))
    call check(pl_array_get(energy, potential))
    if (pl_system_rank(system) == 0) print "(a, i0, a, 2f9.4)", &
      "potential and total energy a particle at step ", step, ":", &
      potential / total, (potential + kinetic) / total
  end do
  call pl_system_destroy(system)
  deallocate (x, v, f, ids)

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status == PL_OK) return
    write (error_unit, "(a)") pl_last_error()
    error stop
  end subroutine

  ! Any rank may hold any particles. Here they are dealt out in turn.
  subroutine make_crystal()
    integer, parameter :: sites(3, 0:3) = reshape([0, 0, 0, 0, 1, 1, 1, 0, 1, 1, 1, 0], [3, 4])
    integer :: n, cell
    ids = [(n, n=pl_system_rank(system), total - 1, pl_system_rank_count(system))]
    allocate (x(size(ids), 3), v(3, size(ids)), f(3, size(ids)))
    do n = 1, size(ids)
      cell = ids(n) / 4
      x(n, :) = spacing * ([cell / cells**2, mod(cell / cells, cells), mod(cell, cells)] &
                           + 0.5_dp * sites(:, mod(ids(n), 4)))
      v(:, n) = 1.7_dp * sin(real(ids(n), dp)**2 * [1, 2, 3])
    end do
  end subroutine

  subroutine find_forces()
    columns = [c_loc(x(1, 1)), c_loc(x(1, 2)), c_loc(x(1, 3))]
    call check(pl_particles_import(system, size(ids, kind=c_int64_t), pl_view(PL_I32, c_loc(ids)), &
                                   pl_view(PL_F64, columns=c_loc(columns))))
    call check(pl_loop_run(loop))
    call check(pl_dat_export(forces, pl_view(PL_F64, c_loc(f)), PL_WRITE))
  end subroutine
end program
